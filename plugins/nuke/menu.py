"""Nuke runs this as it starts, if the folder is on NUKE_PATH."""

import tyndall_nuke

tyndall_nuke.add_menu()
