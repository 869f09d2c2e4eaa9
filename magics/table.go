package magics

// All returns every magic, in the order that %help lists them.
func All() []Magic {
	return []Magic{
		cudaMagic(),
		kernelMagic(),
		timelineMagic(),
		countersMagic(),
		nativeMagic(),
		timeMagic(),
		timeitMagic(),
		deviceMagic(),
		occupancyMagic(),
		cudacMagic(),
		ptxMagic(),
		memMagic(),
		calibrateMagic(),
		provenanceMagic(),
		whoMagic(),
		resetMagic(),
		replayMagic(),
		envMagic(),
		cdMagic(),
		writefileMagic(),
		bashMagic(),
		helpMagic(),
	}
}
