# Larger versions of the default studies: snakemake --cores all --configfile config/paper.yaml
studies:
  - paper/fredholm_paper
  - paper/fredholm_sine_paper
  - paper/toeplitz_paper
  - paper/operator_paper
  - paper/particles_paper
  - paper/particles_rates_paper
  - paper/mean_field_paper
  - paper/rates_exponential_paper
  - paper/rates_power_paper
  - paper/oversmoothing_paper
  - paper/projection_samples_paper
  - paper/classic_paper
  - paper/holdout_paper
  - paper/deconvolution_paper
