"""From the words of a command line to a Spec and a Reading."""

from glmconsult.cli.options.given import Options
from glmconsult.cli.options.parsing import File, parse_fit_arguments, takes

__all__ = ["File", "Options", "parse_fit_arguments", "takes"]
