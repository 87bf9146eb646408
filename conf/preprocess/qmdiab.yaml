# Adjust the QMDiab cohort, which comes clean, for age, sex and BMI.
defaults:
  - covariates
  - _self_

covariates: [AGE, GENDER, BMI]
