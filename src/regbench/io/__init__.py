"""Files: users' arrays and studies in, results and archives out."""
