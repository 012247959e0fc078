from textcleanse.cli.main import program

raise SystemExit(program())
