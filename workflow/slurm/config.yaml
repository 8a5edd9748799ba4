# One GPU for each batch. Add your cluster's partition and account on the command line:
#   --default-resources slurm_partition=gpu slurm_account=mylab
executor: slurm
jobs: 20
keep-going: true
latency-wait: 60
set-resources:
  reconstruct:
    gres: "'gpu:1'"
