"""The workbench, where the assistant runs code, and the skills that teach it how."""
