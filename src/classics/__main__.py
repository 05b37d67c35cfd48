from classics.cli.main import main

main()
