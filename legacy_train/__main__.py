import sys

from legacy_train.cli.main import main

sys.exit(main())
