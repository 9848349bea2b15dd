"""An import-linter contract: no module reaches into a subpackage other than its own."""

from importlinter import Contract, ContractCheck, output


def subpackage(module):
    return module.split(".")[:2]


class Surfaces(Contract):
    def check(self, graph, verbose):
        reaches = [
            f"{importer} imports {module}"
            for module in sorted(graph.modules)
            if module.count(".") > 1
            for importer in graph.find_modules_that_directly_import(module)
            if subpackage(importer) != subpackage(module)
        ]
        return ContractCheck(kept=not reaches, metadata={"reaches": reaches})

    def render_broken_contract(self, check):
        for reach in check.metadata["reaches"]:
            output.print_error(reach)
