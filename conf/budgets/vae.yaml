# Adagrad has no schedule, so a shorter run is simply the start of the paper's.
short:
  set: [samples=1e7]
  departure: The short budget stops after 1e7 training samples unless stated. The paper's curves run to about 1e8.
demo:
  set: [samples=1e5]
  departure: The demo budget stops after 1e5 training samples, where the paper's curves begin.
smoke:
  set: [data=digits, samples=6e3, data.test_size=40]
  departure: The smoke budget trains on 6,000 of scikit-learn's digits. It shows only that the code runs.
