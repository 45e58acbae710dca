"""Files an issue, watches it, and approves its change."""

import os
import sys
import uuid

import grpc

from cadre.v1 import issue_pb2, issue_service_pb2, issue_service_pb2_grpc
from cadre.v1 import log_service_pb2, log_service_pb2_grpc

ENDS = (issue_pb2.STATUS_DONE, issue_pb2.STATUS_BLOCKED, issue_pb2.STATUS_CANCELLED)


def connect(url: str) -> grpc.Channel:
    if url.startswith("https://"):
        return grpc.secure_channel(url.removeprefix("https://"), grpc.ssl_channel_credentials())
    return grpc.insecure_channel(url)


def see_through(channel: grpc.Channel, title: str, body: str = "") -> bool:
    issues = issue_service_pb2_grpc.IssueServiceStub(channel)
    log = log_service_pb2_grpc.LogServiceStub(channel)
    workspace = os.environ.get("CADRE_WORKSPACE", "")
    auth = [("authorization", f"Bearer {os.environ['CADRE_TOKEN']}")]

    # Once its first response is here, the watch misses nothing.
    watch = log.WatchEvents(log_service_pb2.WatchEventsRequest(workspace=workspace), metadata=auth)
    next(watch)

    filing = issue_service_pb2.CreateIssueRequest(
        workspace=workspace,
        draft=issue_pb2.IssueDraft(title=title, body=body),
        idempotency_key=str(uuid.uuid4()),
    )
    issue = issues.CreateIssue(filing, metadata=auth).issue

    for response in watch:
        if response.commit.aggregate_id != issue.id:
            continue
        for event in response.commit.events:
            print(issue.id, event.WhichOneof("kind"))

        query = issue_service_pb2.GetIssueRequest(workspace=workspace, id=issue.id)
        issue = issues.GetIssue(query, metadata=auth).issue
        if issue.waiting.reason == issue_pb2.REASON_APPROVAL and issue.waiting.needs_person:
            digest = issue.change.digest
            approval = issue_service_pb2.ApproveIssueRequest(
                workspace=workspace, id=issue.id, digest=digest, idempotency_key=digest
            )
            issues.ApproveIssue(approval, metadata=auth)
        if issue.status in ENDS:
            print(issue.id, issue_pb2.Status.Name(issue.status))
            break
    return issue.status == issue_pb2.STATUS_DONE


if __name__ == "__main__":
    with connect(os.environ["CADRE_URL"]) as channel:
        sys.exit(0 if see_through(channel, *sys.argv[1:]) else 1)
