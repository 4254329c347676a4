from aftercast_cli.main import main

main()
