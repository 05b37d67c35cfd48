# @package _global_
model:
  _target_: classics.models.point_ddpm.PointDDPM
  width: 128
  timesteps: 1000

catalogue:
  recipe: ddpm_points
