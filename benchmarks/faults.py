"""The entry point of the fault run: `python -m benchmarks.faults`."""

from tests.faults.fault_run import main

if __name__ == "__main__":
    main()
