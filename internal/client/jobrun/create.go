package jobrun

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kubeflow/spark-operator/v2/api/v1beta2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-spark/internal/base/meta"
	"terraform-provider-spark/internal/client/kube"
)

// NamesakeWait is how long a create waits for another's job of its name to be deleted, once that has been submitted.
// Terraform runs the two at once when a resource is renamed without a moved block.
const NamesakeWait = 15 * time.Second

// Launch is a job to create.
type Launch struct {
	Object *kube.Object
	// Files is the ConfigMap that the job mounts, if it has one. PutFiles makes it once there is a job to own it.
	Files *kube.Object
	// Stamp is the same for the same run. An unfinished create's job is taken over only if it has this stamp.
	Stamp  string
	Goal   Goal
	Paused bool
}

// Created is a job that a create has made or taken over.
type Created struct {
	Job
	// Live is the job as the API server stored it or, if it was taken over, as it was then.
	Live      *kube.Object
	TakenOver bool
	// Unfinished says that the next create may take the job over, until FinishCreate is called.
	Unfinished bool
	// Replaced says why a job of the same name was deleted to make way, if one was.
	Replaced string
}

// ExistsError says that a job which this create may not touch has its name.
type ExistsError struct {
	// Origin reads on from "It already exists, and".
	Origin string
}

func (e *ExistsError) Error() string { return "a job of this name already exists, and " + e.Origin }

// Create makes the job. What it does about a job of the same name depends on who made that:
//
//	this call, whose reply was lost                it is the job
//	an unfinished create of the same run           it is taken over
//	a create that gave up, and it does not run     it is deleted first
//	anyone else                                    an *ExistsError, unless it is deleted within NamesakeWait
//
// Replaced is set also beside an error.
func Create(ctx context.Context, c *kube.Client, launch Launch) (created Created, err error) {
	claim := rand.Text()
	marked, sent, err := launch.objects(ctx, claim)
	if err != nil {
		return created, err
	}
	if err := launch.dryRunFiles(ctx, c); refusesFiles(err) {
		return created, fmt.Errorf("storing source_files and sql: %w", err)
	}
	own := func(live *kube.Object) Created {
		created.Job, created.Live, created.Unfinished = jobOf(c, live), live, Unfinished(marked)
		created.Claim = claim
		return created
	}
	for {
		live, err := createOrGet(ctx, c, sent)
		switch {
		case err != nil:
			return created, err
		case live == nil:
			continue
		case kube.Terminating(live):
			err = c.AwaitRemoval(ctx, jobOf(c, live).Ref, live.GetUID())
		case jobOf(c, live).Claim == claim:
			return own(live), nil
		case launch.mayTakeOver(ctx, c, live):
			if live, err = jobOf(c, live).takeOver(ctx, marked); err == nil {
				created.TakenOver = true
				return own(live), nil
			}
		case givenUp(live):
			var reason string
			if reason, err = jobOf(c, live).deleteIfIdle(ctx); err == nil {
				created.Replaced = reason
			}
		default:
			err = jobOf(c, live).awaitDeletion(ctx, originOf(live))
		}
		// These say that the namesake changed meanwhile, so it is judged again.
		if err != nil && !errors.Is(err, kube.ErrGone) && !errors.Is(err, ErrNotOwned) {
			return created, err
		}
	}
}

// DryRun asks the API server whether it would take the job. The error is a *kube.RefusedError if it would not;
// any other says only that it could not be asked. A namesake is no refusal, since admission comes before storage.
func DryRun(ctx context.Context, c *kube.Client, launch Launch) error {
	_, sent, err := launch.objects(ctx, rand.Text())
	if err == nil {
		err = c.DryRunCreate(ctx, kube.SparkApplications, sent)
	}
	if err != nil && !errors.Is(err, kube.ErrExists) {
		return err
	}
	// Whoever may create the job is the account that applies, so a right that it lacks for the files is a refusal.
	if err = launch.dryRunFiles(ctx, c); errors.Is(err, kube.ErrForbidden) {
		return &kube.RefusedError{Reason: err.Error()}
	}
	return err
}

// objects returns the job with the marks of this create, and the same as it is first sent.
func (l Launch) objects(ctx context.Context, claim string) (marked, sent *kube.Object, err error) {
	queued := l.Object.GetLabels()[meta.QueueLabel] != ""
	// With nothing to wait for, the create ends with its one request. A second would have to wait for spark-submit.
	progress := createFinished
	if deadline, _ := ctx.Deadline(); l.Goal != None || l.Paused && queued {
		progress = awaitedMark(deadline)
	}
	marked = l.Object.DeepCopy()
	marked.SetAnnotations(meta.Overlay(marked.GetAnnotations(), map[string]string{meta.StampAnnotation: l.Stamp, ClaimAnnotation: claim, createAnnotation: progress}))
	sent = marked.DeepCopy()
	if l.Paused {
		err = park(sent)
	} else if queued {
		// Only Kueue may start a queued job, even a Kueue whose Spark integration is off.
		err = unstructured.SetNestedField(sent.Object, true, "spec", "suspend")
	}
	return marked, sent, err
}

// createOrGet returns whichever job has the name after an attempt to create it. That is nil if a namesake has just gone.
func createOrGet(ctx context.Context, c *kube.Client, job *kube.Object) (*kube.Object, error) {
	if ctx.Err() != nil {
		return nil, kube.Ended(ctx)
	}
	ctx, cancel := kube.WithGrace(ctx)
	defer cancel()
	live, err := c.Create(ctx, kube.SparkApplications, job)
	ours := jobOf(c, job)
	switch {
	case errors.Is(err, kube.ErrExists):
		return c.Get(ctx, ours.Ref)
	case err != nil && ctx.Err() != nil:
		// The request may have got through with no reply.
		look, cancel := kube.Afterwards(ctx)
		defer cancel()
		if live, _ := ours.get(look); live != nil {
			return live, nil
		}
	}
	return live, err
}

func (l Launch) mayTakeOver(ctx context.Context, c *kube.Client, live *kube.Object) bool {
	annotations := live.GetAnnotations()
	if annotations[meta.StampAnnotation] != l.Stamp {
		return false
	}
	if _, marked := annotations[createAnnotation]; marked {
		return Unfinished(live)
	}
	// The first release did not mark the end of a create. One that had this goal cannot have ended before the job reached it.
	return shortOf(ctx, c, live, l.Goal)
}

// takeOver gives the job this create's marks, labels and TTL, unless its own create finishes or it is deleted first.
func (j Job) takeOver(ctx context.Context, marked *kube.Object) (*kube.Object, error) {
	return j.write(ctx, func(live *kube.Object) (kube.JobWrite, error) {
		if kube.Terminating(live) || live.GetAnnotations()[createAnnotation] == createFinished {
			return kube.JobWrite{}, ErrNotOwned
		}
		return harmlessEdit(marked, marked, live)
	})
}

// givenUp is true of a job whose create did not finish, and is no longer waiting.
func givenUp(live *kube.Object) bool {
	end, unfinished := awaitedUntil(live.GetAnnotations())
	return unfinished && !time.Now().Before(end)
}

// deleteIfIdle deletes a job that was given up on if no work is lost by it, and says why none is.
func (j Job) deleteIfIdle(ctx context.Context) (reason string, err error) {
	err = j.deleteIf(ctx, func(live *kube.Object) error {
		if !givenUp(live) {
			return ErrNotOwned
		}
		app, err := kube.As[v1beta2.SparkApplication](live)
		if err == nil {
			reason, err = whyIdle(ctx, j.Client, app)
		}
		if err == nil && reason == "" {
			return &ExistsError{"its driver has started: an apply with other arguments made it, and gave up waiting for it"}
		}
		return err
	})
	return reason, err
}

// whyIdle is empty for a job whose driver may have done some work, and which has not ended.
func whyIdle(ctx context.Context, c *kube.Client, app *v1beta2.SparkApplication) (string, error) {
	const neverStarted = "its driver never started"
	switch state := app.Status.AppState.State; {
	case ended(state):
		return "it had ended as " + string(state), nil
	case app.Status.ExecutionAttempts == 0:
		return neverStarted, nil
	case app.Status.ExecutionAttempts > 1 || state != v1beta2.ApplicationStateSubmitted:
		return "", nil
	}
	// The operator may not have noticed yet that the driver runs.
	pods, err := Pods(ctx, c, app)
	if err != nil {
		return "", fmt.Errorf("finding out whether the driver of %s has started: %w", refOf(app), err)
	}
	if len(pods) > 0 && pods[0].Status.Phase != corev1.PodPending {
		return "", nil
	}
	return neverStarted, nil
}

func originOf(live *kube.Object) string {
	if end, unfinished := awaitedUntil(live.GetAnnotations()); unfinished {
		return "an apply with other arguments made it and may be waiting for it until " + end.Format(time.RFC3339)
	}
	if _, stamped := live.GetAnnotations()[meta.StampAnnotation]; stamped {
		return "an earlier apply finished creating it, so another state or another resource of this one may own it"
	}
	return "this configuration did not make it"
}

// awaitDeletion returns nil if the job's owner begins to delete it in time, and otherwise an *ExistsError.
func (j Job) awaitDeletion(ctx context.Context, origin string) error {
	waiting, cancel := context.WithTimeout(ctx, submissionBeforeDelete+NamesakeWait)
	defer cancel()
	// The owner's delete waits for a submission, so the time counts from the end of that.
	countdown := sync.OnceFunc(func() { time.AfterFunc(NamesakeWait, cancel) })
	err := j.Client.Watch(waiting, j.Ref, func(live *kube.Object) (bool, error) {
		if live == nil || live.GetUID() != j.UID || kube.Terminating(live) {
			return true, nil
		}
		if !submitting(live) {
			countdown()
		}
		return false, nil
	})
	if err != nil {
		return &ExistsError{origin}
	}
	return nil
}
