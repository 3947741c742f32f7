from workbench.engine.problem import Problem as Problem
