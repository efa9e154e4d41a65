"""gRPC servicers. They translate and delegate, nothing else."""
