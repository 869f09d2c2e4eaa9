package gpu

// Properties describes a card, as cudaDeviceProp does. Sizes are in bytes.
type Properties struct {
	Name         string
	Simulated    bool
	Profile      string // the simulator's profile; empty on a card
	Ordinal      int
	Driver       string // the CUDA version that the driver supports, such as "13.0"; empty when simulated
	Major, Minor int    // compute capability
	PCIBusID     string

	Multiprocessors        int
	CoresPerMultiprocessor int // 0 if unknown
	ClockKHz               int
	WarpSize               int

	Memory         int64
	MemoryClockKHz int
	MemoryBusBits  int
	L2Cache        int
	ConstantMemory int
	MaxPitch       int
	ECC            bool

	MaxThreadsPerBlock          int
	MaxThreadsPerMultiprocessor int
	MaxBlocksPerMultiprocessor  int
	MaxBlock, MaxGrid           [3]int
	RegistersPerBlock           int
	RegistersPerMultiprocessor  int
	SharedPerBlock              int
	SharedPerBlockOptIn         int // at least SharedPerBlock
	SharedPerMultiprocessor     int
	SharedReservedPerBlock      int

	CopyEngines       int
	ConcurrentKernels bool
	HardwareQueues    int // 1 before Hyper-Q
	// Stream priorities run from LeastPriority, 0, down to GreatestPriority.
	LeastPriority, GreatestPriority int

	MaxTexture1D        int
	MaxTexture2D        [2]int
	MaxTexture3D        [3]int
	MaxTexture1DLayered [2]int // width, layers
	MaxTexture2DLayered [3]int // width, height, layers
	TextureAlignment    int
	SurfaceAlignment    int

	KernelTimeout     bool // a display's watchdog limits a kernel's run time
	Integrated        bool
	MapHostMemory     bool
	UnifiedAddressing bool
	ManagedMemory     bool
	MemoryPools       bool
	ComputePreemption bool
	CooperativeLaunch bool
	ComputeMode       string // "default", "prohibited" or "exclusive process"
}
