# What the jobs need, at the versions of constraints.txt. regbench itself is lent by the installation
# that runs Snakemake.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - h5py==3.16.0
      - Jinja2==3.1.6
      - matplotlib==3.11.2
      - netCDF4==1.7.6
      - numba==0.68.1
      - numpy==2.5.5
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pillow==13.1.0
      - pydantic==2.14.4
      - pylatexenc==2.11
      - ruamel.yaml==0.19.1
      - scipy==1.18.1
      - seaborn==0.13.2
      - simpleeval==1.0.8
      - tqdm==4.70.2
      - xarray==2026.12.0
