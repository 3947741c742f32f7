from workbench.evaluation.fitting import Recipe as Recipe
