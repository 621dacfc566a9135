"""The export. It runs in a second Blender on a copy of the user's file, which it is free to take apart."""
