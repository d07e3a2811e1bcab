import sys

from flake8_waitfloor.cli.main import main

sys.exit(main())
