"""`python -m kachuful_app`, for where the `kachuful` script is not on the path."""

from kachuful_app.cli import main

if __name__ == "__main__":
    main()
