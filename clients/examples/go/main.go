// Files an issue, watches it, and approves its change.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"strings"

	cadre "example.com/cadre-example/gen/cadre/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: go run . TITLE [BODY]")
	}
	security := insecure.NewCredentials()
	address, isTLS := strings.CutPrefix(os.Getenv("CADRE_URL"), "https://")
	if isTLS {
		security = credentials.NewTLS(nil)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(security))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+os.Getenv("CADRE_TOKEN"))
	draft := &cadre.IssueDraft{Title: os.Args[1], Body: strings.Join(os.Args[2:], " ")}
	issue, err := seeThrough(ctx, conn, os.Getenv("CADRE_WORKSPACE"), draft)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(issue.Id, issue.Status)
	if issue.Status != cadre.Status_STATUS_DONE {
		os.Exit(1)
	}
}

func seeThrough(ctx context.Context, conn *grpc.ClientConn, workspace string, draft *cadre.IssueDraft) (*cadre.Issue, error) {
	issues := cadre.NewIssueServiceClient(conn)

	// Once its first response is here, the watch misses nothing.
	watch, err := cadre.NewLogServiceClient(conn).WatchEvents(ctx, &cadre.WatchEventsRequest{Workspace: workspace})
	if err != nil {
		return nil, err
	}
	if _, err := watch.Recv(); err != nil {
		return nil, err
	}

	filed, err := issues.CreateIssue(ctx, &cadre.CreateIssueRequest{Workspace: workspace, Draft: draft, IdempotencyKey: rand.Text()})
	if err != nil {
		return nil, err
	}
	id := filed.Issue.Id

	for {
		response, err := watch.Recv()
		if err != nil {
			return nil, err
		}
		if response.Commit.GetAggregateId() != id {
			continue
		}
		for _, event := range response.Commit.Events {
			fmt.Printf("%s %T\n", id, event.Kind)
		}

		shown, err := issues.GetIssue(ctx, &cadre.GetIssueRequest{Workspace: workspace, Id: id})
		if err != nil {
			return nil, err
		}
		issue := shown.Issue
		switch issue.Status {
		case cadre.Status_STATUS_DONE, cadre.Status_STATUS_BLOCKED, cadre.Status_STATUS_CANCELLED:
			return issue, nil
		}
		if issue.Waiting.GetReason() == cadre.Reason_REASON_APPROVAL && issue.Waiting.NeedsPerson {
			digest := issue.Change.GetDigest()
			approval := &cadre.ApproveIssueRequest{Workspace: workspace, Id: id, Digest: digest, IdempotencyKey: digest}
			if _, err := issues.ApproveIssue(ctx, approval); err != nil {
				return nil, err
			}
		}
	}
}
