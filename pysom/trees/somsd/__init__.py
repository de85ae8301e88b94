"""SOM-SD and the Activation Mask."""
