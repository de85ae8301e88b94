from pysom.cli import main

raise SystemExit(main())
