apiVersion: v2
name: cadre
description: A self-hosted orchestrator for teams of coding agents
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.30.0-0'
