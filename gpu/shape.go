package gpu

import "fmt"

// Shape is the size of a launch: its grid of blocks, the threads in each block,
// and dynamic shared memory. It is what CUDA C++ writes between <<< and >>>.
type Shape struct {
	Grid, Block [3]int // x, y, z
	SharedBytes int
}

// Grid returns a one-dimensional shape.
func Grid(blocks, threads int) Shape { return Grid3D(blocks, 1, 1, threads, 1, 1) }

// Grid2D returns a two-dimensional shape.
func Grid2D(blocksX, blocksY, threadsX, threadsY int) Shape {
	return Grid3D(blocksX, blocksY, 1, threadsX, threadsY, 1)
}

// Grid3D returns a three-dimensional shape.
func Grid3D(blocksX, blocksY, blocksZ, threadsX, threadsY, threadsZ int) Shape {
	return Shape{Grid: [3]int{blocksX, blocksY, blocksZ}, Block: [3]int{threadsX, threadsY, threadsZ}}
}

// Cover returns the fewest blocks of the given size that have a thread for each of n elements.
func Cover(n, block int) Shape { return Grid(blocksFor(n, block), block) }

// Cover2D is [Cover] in two dimensions.
func Cover2D(width, height, blockX, blockY int) Shape {
	return Grid2D(blocksFor(width, blockX), blocksFor(height, blockY), blockX, blockY)
}

// Cover3D is [Cover] in three dimensions.
func Cover3D(width, height, depth, blockX, blockY, blockZ int) Shape {
	return Grid3D(blocksFor(width, blockX), blocksFor(height, blockY), blocksFor(depth, blockZ), blockX, blockY, blockZ)
}

// blocksFor leaves senseless sizes for Launch to refuse.
func blocksFor(n, block int) int {
	if n <= 0 || block <= 0 {
		return min(n, 1)
	}
	return (n-1)/block + 1
}

// Shared returns the shape with so many bytes of dynamic shared memory for each
// block. More than 48 KiB needs nothing else, on a card that has it.
func (s Shape) Shared(bytes int) Shape {
	s.SharedBytes = bytes
	return s
}

func (s Shape) String() string {
	if s.SharedBytes != 0 {
		return fmt.Sprintf("<<<%s, %s, %d>>>", dimensions(s.Grid), dimensions(s.Block), s.SharedBytes)
	}
	return fmt.Sprintf("<<<%s, %s>>>", dimensions(s.Grid), dimensions(s.Block))
}

func dimensions(d [3]int) string {
	switch {
	case d[2] != 1:
		return fmt.Sprintf("%d×%d×%d", d[0], d[1], d[2])
	case d[1] != 1:
		return fmt.Sprintf("%d×%d", d[0], d[1])
	}
	return fmt.Sprint(d[0])
}
