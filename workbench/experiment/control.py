from workbench.project.control import Control as Control
