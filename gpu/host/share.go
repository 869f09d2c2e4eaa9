package host

import "github.com/gpunb/gpunb/gpu/internal/share"

type (
	// CUDACells are a notebook's %%cuda cells, whose definitions later ones borrow and an editor offers.
	CUDACells = share.Cells
	// CUDACell is one of them.
	CUDACell = share.Cell
	// CUDASource is a cell with what it borrows.
	CUDASource = share.Source
)
