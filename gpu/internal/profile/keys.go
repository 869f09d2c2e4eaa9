package profile

// key is one line of a profile's file.
type key struct {
	name     string
	field    any // a pointer into the Profile
	units    []unit
	min, max float64 // in the field's own unit: bytes, Hz, nanoseconds
}

type unit struct {
	name  string
	scale float64
}

// Numbers are written in the first unit of their kind; sizes in the largest that divides them.
var (
	count   = []unit{{"", 1}}
	percent = []unit{{"%", 1}}
	size    = []unit{{"B", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}}
	hertz   = []unit{{"MHz", 1e6}, {"GHz", 1e9}}
	rate    = []unit{{"GB/s", 1e9}, {"MB/s", 1e6}, {"TB/s", 1e12}}
	seconds = []unit{{"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ns", 1}, {"ms", 1e6}, {"s", 1e9}}
)

// keys lists p's numbers in the order of the file. The bounds lie far outside any
// real card, and keep the model's arithmetic from overflowing or dividing by zero.
func (p *Profile) keys() []key {
	speed := func(name string, field any) key { return key{name, field, rate, 1e7, 1e15} }
	delay := func(name string, field any) key { return key{name, field, seconds, 0, 1e9} }
	call := func(name string, field any) key { return key{name, field, seconds, 1, 1e9} }
	return []key{
		{"chip.major", &p.Major, count, 1, 99},
		{"chip.minor", &p.Minor, count, 0, 99},
		{"chip.multiprocessors", &p.Multiprocessors, count, 1, 4096},
		{"chip.cores", &p.Cores, count, 1, 4096},
		{"chip.double_cores", &p.DoubleCores, count, 1, 4096},
		{"chip.clock", &p.Clock, hertz, 1e7, 1e11},

		{"limits.threads_per_block", &p.Limits.ThreadsPerBlock, count, 32, 1024},
		{"limits.threads_per_sm", &p.Limits.ThreadsPerSM, count, 32, 1 << 16},
		{"limits.blocks_per_sm", &p.Limits.BlocksPerSM, count, 1, 1024},
		{"limits.registers_per_block", &p.Limits.RegistersPerBlock, count, 1024, 1 << 24},
		{"limits.registers_per_sm", &p.Limits.RegistersPerSM, count, 1024, 1 << 24},
		{"limits.shared_per_block", &p.Limits.SharedPerBlock, size, 1024, 1 << 24},
		{"limits.shared_per_sm", &p.Limits.SharedPerSM, size, 1024, 1 << 24},
		{"limits.shared_opt_in", &p.Limits.SharedOptIn, size, 1024, 1 << 24},
		{"limits.shared_reserved", &p.Limits.SharedReserved, size, 0, 1 << 16},

		{"memory.size", &p.Memory.Size, size, 1 << 20, 1 << 42},
		{"memory.clock", &p.Memory.Clock, hertz, 0, 1e11},
		{"memory.bus_bits", &p.Memory.BusBits, count, 0, 1 << 20},
		speed("memory.bandwidth", &p.Memory.Bandwidth),
		call("memory.latency", &p.Memory.Latency),
		{"memory.l2", &p.Memory.L2, size, 0, 1 << 30},
		speed("memory.l2_bandwidth", &p.Memory.L2Bandwidth),

		{"queues.copy_engines", &p.Queues.CopyEngines, count, 0, 64},
		{"queues.work", &p.Queues.Work, count, 1, 1024},
		{"queues.kernels", &p.Queues.Kernels, count, 1, 1024},
		{"queues.late_signals", &p.Queues.LateSignals, count, 0, 1},

		speed("link.upload", &p.Link.Upload),
		speed("link.download", &p.Link.Download),
		speed("link.both", &p.Link.Both),
		{"link.upload_share", &p.Link.UploadShare, percent, 1, 99},
		speed("link.mapped", &p.Link.Mapped),
		speed("link.pageable_upload", &p.Link.PageableUpload),
		speed("link.pageable_download", &p.Link.PageableDownload),
		speed("link.pageable_upload_cached", &p.Link.PageableUploadCached),
		{"link.host_cache", &p.Link.HostCache, size, 0, 1 << 36},
		{"link.staging", &p.Link.Staging, size, 0, 1 << 26},

		delay("delays.submit", &p.Delays.Submit),
		call("delays.kernel", &p.Delays.Kernel),
		delay("delays.kernel_gap", &p.Delays.KernelGap),
		delay("delays.block", &p.Delays.Block),
		call("delays.copy", &p.Delays.Copy),
		delay("delays.fetch", &p.Delays.Fetch),
		delay("delays.copy_gap", &p.Delays.CopyGap),
		delay("delays.signal", &p.Delays.Signal),
		delay("delays.event", &p.Delays.Event),
		call("delays.graph_node", &p.Delays.GraphNode),
		delay("delays.wake", &p.Delays.Wake),
		delay("delays.callback", &p.Delays.Callback),

		call("calls.launch", &p.Calls.Launch),
		call("calls.copy", &p.Calls.Copy),
		call("calls.record", &p.Calls.Record),
		call("calls.wait", &p.Calls.Wait),
		call("calls.query", &p.Calls.Query),
		call("calls.sync", &p.Calls.Sync),
		call("calls.graph", &p.Calls.Graph),
		call("calls.alloc", &p.Calls.Alloc),
		call("calls.free", &p.Calls.Free),
		call("calls.pool", &p.Calls.Pool),
		call("calls.pin", &p.Calls.Pin),
		speed("calls.pin_rate", &p.Calls.PinRate),
	}
}
