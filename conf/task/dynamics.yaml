# @package _global_
# Repeated samples: networks within and between subjects, what comes first, and the shared course.
defaults:
  - override /report: dynamics

task:
  _target_: nia.analysis.Dynamics
  time: null  # the sample column of numbers, dates or visits; null takes one with a usual header
  visits: []  # its labels from the earliest, if their order is not plain
  baseline: null  # the time from which changes count; null is the first
  group: null  # a sample column of groups or treatments, each with a course of its own
