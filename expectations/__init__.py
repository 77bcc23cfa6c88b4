"""The Great Expectations suites that every file must pass, and the code that runs them."""
