"""Write the files that the tests take from NumPy and Pillow themselves."""

import io
import zipfile

import numpy as np
from PIL import Image, ImageOps

counting = np.arange(24).reshape(2, 3, 4)
with zipfile.ZipFile("arrays.npz", "w", zipfile.ZIP_DEFLATED) as archive:

    def add(name: str, array: np.ndarray, version: tuple[int, int] | None = None) -> None:
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version)
        archive.writestr(zipfile.ZipInfo(name), file.getvalue(), zipfile.ZIP_DEFLATED)

    for code in "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split():
        add(code, counting.astype("<" + code))
        add(code + " big Fortran", np.asfortranarray(counting.astype(">" + code)))
    add("version 2", counting.astype("f4"), (2, 0))
    add("version 3", counting.astype("f4"), (3, 0))
    add("transposed", np.asfortranarray(np.arange(17 * 2 * 3 * 19, dtype="i2").reshape(17, 2, 1, 3, 19)))
    add("scalar", np.array(2.5))
    add("empty", np.zeros((0, 3), "f4"))
    add("objects", np.array([None]))
    add("structured", np.zeros(2, [("x", "f4"), ("shape", "i4")]))
    add("dates", np.zeros(2, "M8[s]"))

# Each is stored in another way, and is the same picture when upright.
upright = Image.fromarray(np.kron(np.arange(0, 240, 40).reshape(2, 3), np.ones((8, 8))).astype("u1"))
with zipfile.ZipFile("turned.zip", "w") as archive:
    for orientation in range(1, 9):
        upright.getexif()[274] = {6: 8, 8: 6}.get(orientation, orientation)
        stored = ImageOps.exif_transpose(upright).convert("RGB")
        exif = Image.Exif()
        exif[274] = orientation
        for form in ["jpeg"] + ["png"] * (orientation == 6):
            file = io.BytesIO()
            stored.save(file, form, exif=exif, quality=100, optimize=True)
            archive.writestr(zipfile.ZipInfo(f"{orientation}.{form}"), file.getvalue(), zipfile.ZIP_DEFLATED)
