from bulkhead.gateway.admin.amounts import describe_cap, dollars

__all__ = ["describe_cap", "dollars"]
