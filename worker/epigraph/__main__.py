from epigraph.cli.main import main

main()
