from workbench.project.run import Run as Run
from workbench.project.run import train as train
