package application

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/base/input"
	"terraform-provider-spark/internal/client/jobrun"
	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/service/queue"
	"terraform-provider-spark/internal/terraform/lifecycle"
)

// courtesyTime bounds a request that nothing depends on, such as the one after Ctrl-C.
const courtesyTime = 3 * time.Second

// runWriter is the life of a job. It writes a spec once, and only through a jobrun.Job, which touches no other state's job.
type runWriter struct{}

// Create saves no state for a job that may yet run: Terraform would taint it, and the next apply would kill it.
func (runWriter) Create(ctx context.Context, c *kube.Client, m *run, wanted lifecycle.Rendered, r *finding.Report) (save bool, err error) {
	launch := m.launch(wanted)
	created, err := jobrun.Create(ctx, c, launch)
	if created.Replaced != "" {
		r.Warnf("", "A job that an earlier apply left behind was replaced",
			"An apply with other arguments made %s and gave up waiting for it. It was in no state and %s, so it was deleted to make way for this one.", m.ref(), created.Replaced)
	}
	if exists, ok := errors.AsType[*jobrun.ExistsError](err); ok {
		return false, lifecycle.ExistsError("spark_application", m.ref(), exists.Origin, fmt.Sprintf("kubectl delete sparkapplication %s --namespace %s", m.Name, m.Namespace))
	}
	if err != nil {
		return false, err
	}
	m.Claim, m.Status = created.Claim, &jobrun.Status{State: jobrun.New, UID: string(created.UID)}
	if !editedByOthers(created.Live) {
		m.SpecHash = m.hashOf(created.Live)
	}

	// Until its files exist, the driver's pod waits for them.
	if launch.Files != nil {
		err = jobrun.PutFiles(ctx, c, launch.Files, created.Live)
	}
	if err == nil {
		err = m.start(ctx, created, r)
	} else if !created.Unfinished {
		return true, err
	}
	m.noteIfUnfinished()
	_, failed := errors.AsType[*jobrun.FailedError](err)
	switch {
	case !created.Unfinished:
		// Nothing was to be waited for, so the job is this state's already. The next refresh reads what could not be read now.
		return true, nil
	case errors.Is(err, kube.ErrGone):
		return false, err
	case errors.Is(err, jobrun.ErrNotOwned):
		return false, m.takenOver()
	case err != nil && !failed:
		return false, m.leaveForNextApply(ctx, created.Job, err)
	case !m.finishCreate(ctx, created.Job, r):
		return false, m.takenOver()
	}
	return true, err
}

func (m *run) launch(wanted lifecycle.Rendered) jobrun.Launch {
	return jobrun.Launch{Object: wanted.Objects[kube.SparkApplications], Files: filesObject(&m.Arguments), Stamp: m.stamp(), Goal: m.goal(&finding.Report{}), Paused: m.paused()}
}

// start pauses a new job if it is to be paused, and waits for it.
func (m *run) start(ctx context.Context, created jobrun.Created, r *finding.Report) error {
	if done, err := m.settleFromReply(ctx, created, r); done || err != nil {
		return err
	}
	owned := created.Job
	if m.paused() {
		if err := owned.SetPaused(ctx, true); err != nil {
			return err
		}
	}
	err := m.wait(ctx, owned, r)
	// A job that was taken over may have been paused by the apply that made it.
	if err == nil && !m.Status.Finished() && m.Status.Paused && !m.paused() {
		if err = owned.SetPaused(ctx, false); err == nil {
			err = m.wait(ctx, owned, r)
		}
	}
	return err
}

// settleFromReply ends a create that waits for nothing with the job as the API server stored it. It is not done
// if a webhook has changed whether the job is paused, as Kueue's does when it gives a job the default queue.
func (m *run) settleFromReply(ctx context.Context, created jobrun.Created, r *finding.Report) (done bool, err error) {
	if created.Unfinished || created.TakenOver {
		return false, nil
	}
	app, err := kube.As[v1beta2.SparkApplication](created.Live)
	if err != nil {
		return false, err
	}
	status, err := jobrun.ReadStatus(ctx, created.Client, app, nil)
	if err != nil || status.Paused != m.paused() {
		return false, err
	}
	m.Status = &status
	m.warnOfUndercount(r)
	return true, nil
}

func (m *run) wait(ctx context.Context, owned jobrun.Job, r *finding.Report) error {
	var outcome jobrun.Outcome
	var err error
	log := func(change string) { tflog.Info(ctx, change) }
	if length := m.uptime(r); length > 0 {
		outcome, err = owned.WaitSteady(ctx, length, queue.Lookup, log)
	} else {
		outcome, err = owned.Wait(ctx, m.goal(r), queue.Lookup, log)
	}
	if outcome.EndedEarly {
		r.Warnf(minRunningTime, "Job ended before min_running_time", "%s completed without an error, and does not run again. %s", m.ref(), jobrun.AwaitTermination)
	}
	if outcome.Status.State != "" {
		m.Status = &outcome.Status
	}
	if err != nil {
		return err
	}
	if outcome.Warning != "" {
		r.Warnf("queue", "Job is held back", "%s", outcome.Warning)
	}
	m.warnOfUndercount(r)
	return nil
}

func (m *run) warnOfUndercount(r *finding.Report) {
	if m.Resolved == nil {
		return
	}
	if shortfall := jobrun.Undercount(m.status(), input.Quantities(&finding.Report{}, "", m.Resolved.TotalRequests)); shortfall != "" {
		r.Warnf("queue", "Kueue reserved less than the job's pods request", "%s", shortfall)
	}
}

// finishCreate marks the job as owned, and reports false if another apply took it over first.
func (m *run) finishCreate(ctx context.Context, owned jobrun.Job, r *finding.Report) bool {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = kube.Afterwards(ctx)
		defer cancel()
	}
	switch err := owned.FinishCreate(ctx); {
	case errors.Is(err, jobrun.ErrNotOwned):
		return false
	case err == nil, errors.Is(err, kube.ErrGone):
		m.Status.AwaitedUntil = ""
	default:
		r.Warnf("", "Job is not marked as owned yet", "%s is in the state, but could not be marked so: %v. "+
			"Until the next apply does that, another configuration with the same job could take it over.", m.ref(), err)
	}
	return true
}

func (m *run) takenOver() error {
	return fmt.Errorf("%s is not in this state, because another apply took it over during the wait. "+
		"Check whether two configurations, or two resources of this one, declare a job of this name", m.ref())
}

func (m *run) leaveForNextApply(ctx context.Context, owned jobrun.Job, cause error) error {
	// After a timeout the job's mark says so already.
	if !errors.Is(ctx.Err(), context.DeadlineExceeded) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), courtesyTime)
		defer cancel()
		_ = owned.GiveUp(ctx) // If it fails, the job counts as given up on once the wait's time has passed.
	}
	return fmt.Errorf("%w\n\n%s is still in the cluster, and is not in the state, because Terraform would destroy a tainted one. "+
		"The next apply takes it over and goes on waiting, without a restart", cause, m.ref())
}

// editedByOthers reports whether the API server records a write to the spec by anyone but the provider and Kueue.
// What a webhook adds at creation has no such record.
func editedByOthers(live *kube.Object) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		ours := entry.Manager == kube.FieldManager || strings.HasPrefix(entry.Manager, "kueue")
		return !ours && entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.Raw, []byte(`"f:spec"`))
	})
}

// Update never writes what runs: the plan replaces the job for that.
func (runWriter) Update(ctx context.Context, c *kube.Client, prior, m *run, old, wanted lifecycle.Rendered, r *finding.Report) error {
	if m.Status == nil {
		m.Status = new(prior.status())
	}
	if prior.missing() {
		return nil
	}
	m.noteIfUnfinished()
	owned := prior.owned(c)
	pausing := !prior.over() && prior.paused() != m.paused()
	err := owned.Edit(ctx, old.Objects[kube.SparkApplications], wanted.Objects[kube.SparkApplications])
	if err == nil && prior.status().AwaitedUntil != "" {
		m.Status.AwaitedUntil, err = "", owned.FinishCreate(ctx)
	}
	if err == nil && pausing && !m.paused() {
		err = putFilesOf(ctx, c, &m.Arguments, kube.SparkApplications)
	}
	if err == nil && pausing {
		if err = owned.SetPaused(ctx, m.paused()); err == nil {
			err = m.wait(ctx, owned, r)
		}
	}
	switch {
	case errors.Is(err, kube.ErrGone) && !pausing:
		return nil // It went after the plan, as by its TTL. The next refresh says so.
	case errors.Is(err, jobrun.ErrNotOwned):
		return fmt.Errorf("%w. It was left as it is. Plan again, with a refresh", err)
	}
	return err
}

func (runWriter) Delete(ctx context.Context, c *kube.Client, m *run, r *finding.Report) error {
	var err error
	if m.missing() {
		// Nothing is deleted, so a cluster that cannot be asked is no reason to fail.
		brief, cancel := context.WithTimeout(ctx, courtesyTime)
		defer cancel()
		if namesake, _ := c.Get(brief, m.ref()); namesake != nil && !jobrun.Unfinished(namesake) {
			err = jobrun.ErrNotOwned
		}
	} else {
		err = m.owned(c).Delete(ctx)
	}
	if !errors.Is(err, jobrun.ErrNotOwned) {
		return err
	}
	r.Warnf("", "SparkApplication was left as it is",
		"%s was not deleted: its UID or its annotation %s shows that it is not the job that this state made or imported. "+
			"Another configuration may manage it; if none does, import it or delete it by hand.", m.ref(), jobrun.ClaimAnnotation)
	return nil
}
