farside_command()
