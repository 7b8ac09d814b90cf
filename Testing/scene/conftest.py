import pytest
import slicer


@pytest.fixture
def scene(tmp_path):
    """A real MRML scene, without the application."""
    scene, application = slicer.vtkMRMLScene(), slicer.vtkSlicerApplicationLogic()
    application.SetMRMLScene(scene)
    logics = [
        slicer.vtkSlicerVolumesLogic(),
        slicer.vtkSlicerSegmentationsModuleLogic(),
        slicer.vtkSlicerMarkupsLogic(),
    ]
    for logic in logics:
        logic.SetMRMLApplicationLogic(application)
        logic.SetMRMLScene(scene)
    files, cache = slicer.vtkDataIOManager(), slicer.vtkCacheManager()
    cache.SetRemoteCacheDirectory(str(tmp_path / "cache"))
    files.SetCacheManager(cache)
    scene.SetDataIOManager(files)
    yield scene
    scene.Clear()
