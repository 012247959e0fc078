from textcleanse.cli import main

raise SystemExit(main())
