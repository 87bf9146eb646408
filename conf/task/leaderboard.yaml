# @package _global_
# A NIA on each of several cohorts, scored against that cohort's reference.
defaults:
  - override /cutoff: own
  - override /report: leaderboard

task:
  _target_: nia.analysis.Leaderboard
  group: null  # a sample column that splits one table into cohorts
  directed: ${default:}  # also score ordered pairs, as the DREAM challenges do
  splits: ${default:}  # halves of each cohort that are scored against their other half
  atlas_edges: ${default:}  # also score against the edges that replicate in other cohorts
