"""The entry point of the fuzzer in `tests.fuzz`."""

from tests.fuzz.cli import main

if __name__ == "__main__":
    main()
