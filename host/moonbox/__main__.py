from moonbox.cli import main

raise SystemExit(main())
