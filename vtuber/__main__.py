import sys

from vtuber.cli.main import main

sys.exit(main())
