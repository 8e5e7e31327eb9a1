from .processes import run_in_processes as run_in_processes
