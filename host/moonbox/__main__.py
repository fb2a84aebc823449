from moonbox.cli.main import main

raise SystemExit(main())
