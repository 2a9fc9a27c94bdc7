package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	sampleInterval = 20 * time.Millisecond
	// pauseInterval is well below the minute or so for which a shared machine keeps one speed.
	pauseInterval = 10 * time.Second
	// turnRounds make the median ratio of two short commands good to a few hundredths.
	turnRounds = 25
)

// measurement is one run of Terraform.
type measurement struct {
	elapsed time.Duration
	// cpu is Terraform's and its providers' together.
	cpu, providerCPU time.Duration
	// peakKiB is the most that a provider's process held.
	peakKiB  int64
	requests int
}

const measurementHeading = "Time | CPU | Of it the provider's | Provider's peak memory"

func (m measurement) String() string {
	return fmt.Sprintf("%.2f s | %.2f s | %.2f s | %d MiB", m.elapsed.Seconds(), m.cpu.Seconds(), m.providerCPU.Seconds(), m.peakKiB/1024)
}

// turns holds the runs of two commands that took turns.
type turns [2][]measurement

// inTurns runs two commands in turns, so that a change in the machine's speed falls on both.
func inTurns(firstCommand, secondCommand func() *exec.Cmd) (runs turns, err error) {
	for range turnRounds {
		for i, command := range []func() *exec.Cmd{firstCommand, secondCommand} {
			m, err := measure(command())
			if err != nil {
				return runs, err
			}
			runs[i] = append(runs[i], m)
		}
	}
	return runs, nil
}

func (t turns) print(title, firstName, secondName string) {
	fmt.Printf("\n| %s | %s |\n|---|--:|--:|--:|--:|\n| %s | %s |\n| %s | %s |\n", title, measurementHeading, firstName, medians(t[0]), secondName, medians(t[1]))
}

// ratio is the second command against the first, in the median round. Each command's own median could come from a round
// in which the machine ran at another speed.
func (t turns) ratio(of func(measurement) time.Duration) float64 {
	ratios := make([]float64, len(t[0]))
	for i := range ratios {
		ratios[i] = of(t[1][i]).Seconds() / of(t[0][i]).Seconds()
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

func allCPU(m measurement) time.Duration      { return m.cpu }
func providerCPU(m measurement) time.Duration { return m.providerCPU }

func medians(runs []measurement) measurement {
	return measurement{
		elapsed:     median(runs, func(m measurement) time.Duration { return m.elapsed }),
		cpu:         median(runs, allCPU),
		providerCPU: median(runs, providerCPU),
		peakKiB:     median(runs, func(m measurement) int64 { return m.peakKiB }),
		requests:    median(runs, func(m measurement) int { return m.requests }),
	}
}

func median[T cmp.Ordered](runs []measurement, of func(measurement) T) T {
	return of(slices.SortedFunc(slices.Values(runs), func(a, b measurement) int { return cmp.Compare(of(a), of(b)) })[len(runs)/2])
}

func measure(command *exec.Cmd) (measurement, error) { return measurePausing(command, nil) }

// measurePausing calls interlude, if there is one, after each pauseInterval of the command's own time. The command
// and its providers stand still meanwhile, and that time does not count.
func measurePausing(command *exec.Cmd, interlude func() error) (m measurement, err error) {
	var problems bytes.Buffer
	command.Stderr = &problems
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: interlude != nil}
	start, nextPause := time.Now(), pauseInterval/2
	if err := command.Start(); err != nil {
		return m, err
	}
	// Until it is waited for, a process that has ended still shows all that its children used.
	for ended := false; !ended; m.providerCPU, ended = childrenCPU(command.Process.Pid) {
		m.peakKiB = max(m.peakKiB, providersPeakKiB(command.Process.Pid))
		if paused := time.Now(); interlude != nil && err == nil && paused.Sub(start) >= nextPause {
			err = whileStopped(command.Process.Pid, interlude)
			start, nextPause = start.Add(time.Since(paused)), nextPause+pauseInterval
		}
		time.Sleep(sampleInterval)
	}
	m.elapsed = time.Since(start)
	if err := errors.Join(err, command.Wait()); err != nil {
		return m, fmt.Errorf("terraform %s: %w\n%s", command.Args[1], err, &problems)
	}
	if m.peakKiB == 0 {
		return m, errors.New("no provider process was seen; this kernel's /proc does not list a task's children")
	}
	m.cpu = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return m, nil
}

func whileStopped(group int, do func() error) error {
	if err := syscall.Kill(-group, syscall.SIGSTOP); err != nil {
		return err
	}
	// The cluster finishes what the command has asked of it.
	time.Sleep(time.Second)
	return errors.Join(do(), syscall.Kill(-group, syscall.SIGCONT))
}

func childrenCPU(pid int) (cpu time.Duration, ended bool) {
	const tick, state, childrenUserTime, childrenSystemTime = 10 * time.Millisecond, 2, 15, 16
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, true
	}
	fields := strings.Fields(string(stat))
	return tick * time.Duration(number(fields[childrenUserTime])+number(fields[childrenSystemTime])), fields[state] == "Z"
}

var highWaterMark = regexp.MustCompile(`(?s)^Name:\s+terraform-provi.*\nVmHWM:\s+(\d+) kB`)

// providersPeakKiB passes over read errors: a process or a thread may end at any moment.
func providersPeakKiB(parent int) (most int64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + child + "/status")
			if peak := highWaterMark.FindSubmatch(status); peak != nil {
				most = max(most, number(string(peak[1])))
			}
		}
	}
	return most
}

func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64) // The kernel wrote them.
	return n
}
