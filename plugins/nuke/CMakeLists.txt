install(FILES menu.py DESTINATION share/tyndall/nuke)
install(DIRECTORY tyndall_nuke DESTINATION share/tyndall/nuke FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
