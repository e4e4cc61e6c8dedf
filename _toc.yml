format: jb-book
root: book/intro
parts:
  - caption: I. Fitting
    chapters:
      - file: notebooks/01-linear-regression
      - file: notebooks/02-multivariate-regression
      - file: notebooks/03-gradient-descent
  - caption: II. Generalizing
    chapters:
      - file: notebooks/04-polynomial-regression
      - file: notebooks/05-cross-validation
      - file: notebooks/06-learning-curves
  - caption: III. Regularizing
    chapters:
      - file: notebooks/07-ridge
      - file: notebooks/08-lasso
      - file: notebooks/09-elastic-net
      - file: notebooks/10-outliers
      - file: notebooks/11-early-stopping
  - caption: IV. Classifying
    chapters:
      - file: notebooks/12-logistic-regression
  - caption: V. Beyond the handbook
    chapters:
      - file: notebooks/13-inference
      - file: notebooks/14-stepwise
      - file: notebooks/15-principal-components
      - file: notebooks/16-decision-trees
      - file: notebooks/17-random-forests
      - file: notebooks/18-neural-networks
  - caption: VI. The case study
    chapters:
      - file: notebooks/19-nutrient-removal
      - file: notebooks/20-measured-plant
  - caption: VII. Measured water
    chapters:
      - file: notebooks/21-messy-records
      - file: notebooks/22-lags-and-forecasts
      - file: notebooks/23-logs-and-loads
      - file: notebooks/24-below-the-detection-limit
      - file: notebooks/25-calibration
      - file: notebooks/26-kinetics
      - file: notebooks/27-trends-and-seasons
      - file: notebooks/28-did-the-change-work
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/your-own-plant
      - file: book/choosing-a-method
      - file: book/concordance
      - file: book/notation
      - file: book/glossary
      - file: book/data-sets
      - file: book/api
      - file: book/bibliography
