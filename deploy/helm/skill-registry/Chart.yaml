apiVersion: v2
name: skill-registry
description: A registry for the Skill Sharing Protocol, on a PostgreSQL that you provide
type: application
version: 0.1.0
# The disruption budget's eviction policy needs 1.27. The suffix admits vendors' builds, such as 1.31.2-eks.
kubeVersion: ">=1.27.0-0"
