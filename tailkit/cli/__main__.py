from tailkit.cli import main

main(prog_name="tailkit")
