"""The report as a table node."""

import slicer
import slicer.util
import vtk

from brain_tumor_symmetry.report.model import Report
from brain_tumor_symmetry.report.tables import NOT_MEASURABLE, rows


def setReport(node: slicer.vtkMRMLTableNode, report: Report) -> None:
    """Columns are text, since a numeric one would show what cannot be measured as 0."""
    listed = rows(report)
    columns = {
        "Region": [row.title for row in listed],
        "Volume (mL)": [NOT_MEASURABLE if row.volume_ml is None else f"{row.volume_ml:.3f}" for row in listed],
        "Side": [row.side or "" for row in listed],
        "Range": [row.range_text for row in listed],
    }
    with slicer.util.NodeModify(node):
        node.RemoveAllColumns()
        for name, cells in columns.items():
            if any(cells):
                column = vtk.vtkStringArray()
                column.SetName(name)
                for cell in cells:
                    column.InsertNextValue(cell)
                node.AddColumn(column)
        node.SetUseColumnTitleAsColumnHeader(True)
        node.SetLocked(True)
