"""What the second Blender runs: exports the copy of a scene that the request names."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # Blender runs this as a lone script, and may not have the add-on enabled.
    sys.path.insert(0, str(Path(__file__).parent.parent))
    from tyndall_blender.export import worker

    worker.main(Path(sys.argv[-1]))
