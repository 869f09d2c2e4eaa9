"""nbgrader settings for gpunb's exercises. Copy this file into the course's directory."""

from traitlets.config import Config

c: Config = get_config()  # type: ignore[name-defined]  # noqa: F821

c.CourseDirectory.course_id = "gpu"

# nbgrader has no stub for Go. This one compiles wherever a statement can stand, even in a
# function that must return a value, and fails the cell that reaches it.
c.ClearSolutions.code_stub = {"go": '// YOUR CODE HERE\npanic("not written yet")'}

# The first kernel that a machine compiles takes longest.
c.ExecutePreprocessor.timeout = 120
